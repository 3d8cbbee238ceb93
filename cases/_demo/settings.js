import { find, load, requireAccount, store, toast } from "./portal.js";

const ALERTS = { outages: "outages", firmware: "firmware updates", weekly: "the weekly summary" };
const form = find("#settings", HTMLFormElement);

/** @type {Record<string, string>} */
let settings = load("settings", { team: "Field operations", zone: "Amsterdam", pager: "10480", outages: "on", weekly: "on" });

function render() {
  for (const field of form.querySelectorAll("input")) {
    if (field.type === "checkbox") field.checked = field.name in settings;
    else field.value = settings[field.name];
  }
  find("#zone", HTMLSelectElement).value = settings.zone;
  const alerts = Object.entries(ALERTS).flatMap(([name, words]) => (name in settings ? [words] : []));
  find("#summary", HTMLElement).textContent = `You get alerts for ${alerts.join(" and ") || "nothing"}.`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const entered = Object.fromEntries(Array.from(new FormData(form), ([name, value]) => [name, String(value).trim()]));
  find("#refusal", HTMLElement).hidden = entered.team !== "";
  if (entered.team === "") return;
  settings = entered;
  store("settings", settings);
  render();
  toast("Settings saved");
});

requireAccount();
render();
