import { find, store } from "./portal.js";

find("#sign-in", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  const email = find("#email", HTMLInputElement).value;
  if (email === "qa@harbor.example" && find("#password", HTMLInputElement).value === "open-sesame") {
    store("account", email);
    location.assign("devices.html");
  } else {
    find("#refusal", HTMLElement).hidden = false;
  }
});
