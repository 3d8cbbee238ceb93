import { find, load, requireAccount, store, toast } from "./portal.js";

/** @typedef {{serial: string, name: string, location: string, firmware: string, status: string, seen: string}} Device */

/** @type {Device[]} */
let devices = load(
  "devices",
  [
    ["dev-001", "Lobby gateway", "Amsterdam", "4.2.1", "Online", "just now"],
    ["dev-002", "Warehouse gateway", "Rotterdam", "4.1.9", "Offline", "3 hours ago"],
    ["dev-003", "Roof sensor", "Amsterdam", "2.8.0", "Online", "just now"],
    ["dev-004", "Cold room sensor", "Antwerp", "2.7.4", "Updating", "a minute ago"],
    ["dev-005", "Dock camera", "Rotterdam", "1.12.3", "Offline", "yesterday"],
    ["dev-006", "Gate camera", "Hamburg", "1.12.3", "Online", "just now"],
  ].map(([serial, name, location, firmware, status, seen]) => {
    return { serial, name, location, firmware, status, seen: `Last seen ${seen}` };
  }),
);

/** @type {Set<Device>} */
const selected = new Set();
const search = find("#search", HTMLInputElement);
const show = find("#show", HTMLSelectElement);
const remove = find("#remove", HTMLButtonElement);
const editor = find("#editor", HTMLDialogElement);

/** @param {number} count */
function counted(count) {
  return `${count} ${count === 1 ? "device" : "devices"}`;
}

function render() {
  const words = search.value.trim().toLowerCase();
  const shown = devices
    .filter((device) => `${device.name} ${device.serial} ${device.location}`.toLowerCase().includes(words))
    .filter((device) => !show.value || device.status === show.value);
  const offline = devices.filter((device) => device.status === "Offline").length;
  selected.clear();
  remove.disabled = true;
  find("#rows", HTMLElement).replaceChildren(...shown.map(row));
  find("#count", HTMLElement).textContent = counted(shown.length);
  find("#connected", HTMLElement).textContent = `${devices.length - offline} of ${devices.length}`;
  find("#unreachable", HTMLElement).textContent = String(offline);
  find("#sites", HTMLElement).textContent = String(new Set(devices.map((device) => device.location)).size);
}

/** @param {Device} device */
function row(device) {
  const element = find("tr", HTMLElement, document.importNode(find("#row", HTMLTemplateElement).content, true));
  for (const [field, text] of Object.entries(device)) {
    find(`[data-field=${field}]`, HTMLElement, element).textContent = text;
  }
  element.className = device.status.toLowerCase();
  element.addEventListener("dblclick", () => edit(device));
  find("button", HTMLButtonElement, element).addEventListener("click", () => edit(device));
  const box = find("input", HTMLInputElement, element);
  box.setAttribute("aria-label", `Select ${device.name}`);
  box.addEventListener("change", () => {
    if (box.checked) selected.add(device);
    else selected.delete(device);
    remove.disabled = selected.size === 0;
  });
  return element;
}

/** @param {Device} device */
function edit(device) {
  const name = find("#name", HTMLInputElement);
  const location = find("#location", HTMLInputElement);
  name.value = device.name;
  location.value = device.location;
  find("#device", HTMLFormElement).onsubmit = () => {
    Object.assign(device, { name: name.value, location: location.value });
    save("Device saved");
  };
  editor.showModal();
}

/** @param {string} message */
function save(message) {
  store("devices", devices);
  render();
  toast(message);
}

search.addEventListener("input", render);
show.addEventListener("change", render);
find("#cancel", HTMLButtonElement).addEventListener("click", () => editor.close());
remove.addEventListener("click", () => {
  find("#question", HTMLElement).textContent = `Remove ${counted(selected.size)}?`;
  find("#confirmation", HTMLDialogElement).showModal();
});
find("#confirm", HTMLButtonElement).addEventListener("click", () => {
  devices = devices.filter((device) => !selected.has(device));
  save(`Removed ${counted(selected.size)}`);
});

requireAccount();
render();
