title: Give the ACS a task, and check its effect
verifies: true
parameters:
  - {name: acs_action, help: "spv, gpv_direct, add_object, delete_object, reboot or factory_reset"}
  - {name: params, default: "", help: "Paths with their values, or an object's path"}
  - {name: push, type: flag, default: true, help: "If false, the task waits for the device's next Inform"}
  - {name: reprovision, type: flag, default: false, help: Set the values again after a factory reset}
  - {name: verify_tasks_created, type: flag, default: false, help: Fail unless the device is asked}
  - {name: wait_seconds, type: number, default: "", help: 30 by default}
steps:
  - acs_task: ${acs_action}
    params: ${params}
    push: ${push}
    reprovision: ${reprovision}
    verify_tasks_created: ${verify_tasks_created}
    wait_seconds: ${wait_seconds}
