// Widgets with no library, after the patterns of the ARIA Authoring Practices. They are in a drawer that Escape removes.

const items = (names) => names.map((name) => `<li role="option" aria-selected="false">${name}</li>`).join("");

document.querySelector("#app").innerHTML = `
<style>
  form { position: fixed; top: 80px; width: 420px; display: grid; gap: 6px; }
  [role=combobox], [role=listbox], [role=switch] { margin: 0; padding: 4px; border: 1px solid; background: white; }
  [role=combobox] + [role=listbox] { position: absolute; }
  [aria-selected=true], [aria-checked=true] { background: #cde; }
</style>
<form data-codraft>
  <label id="fruit-label">Fruit</label>
  <div>
    <div id="fruit" role="combobox" tabindex="0" aria-labelledby="fruit-label" aria-controls="fruits" aria-expanded="false">Pick one</div>
    <ul id="fruits" role="listbox" hidden>${items(["Apple", "Banana", "Cherry"])}</ul>
    <input type="hidden" name="fruit">
  </div>
  <label for="town">Town</label>
  <div>
    <input id="town" name="town" role="combobox" aria-autocomplete="list" aria-controls="towns" aria-expanded="false">
    <ul id="towns" role="listbox" hidden></ul>
  </div>
  <span id="crate-label">Crate</span>
  <ul id="crate" role="listbox" tabindex="0" aria-labelledby="crate-label">${items(["Wood", "Card"])}</ul>
  <span id="extras-label">Extras</span>
  <ul id="extras" role="listbox" tabindex="0" aria-labelledby="extras-label" aria-multiselectable="true">
    ${items(["Bow", "Card, signed", "Straw"])}
  </ul>
  <div id="gift" role="switch" tabindex="0" aria-checked="false">Gift</div>
  <button>Save</button>
</form>`;

const [form, fruit, fruits, town, towns, crate, extras, gift] = "form #fruit #fruits #town #towns #crate #extras #gift"
  .split(" ")
  .map((selector) => document.querySelector(selector));
const state = { fruit: "", town: "", crate: "Wood", extras: [], gift: false };
Object.assign(window, { state, submits: 0 });

function expand(combobox, isOpen) {
  combobox.ariaExpanded = isOpen;
  combobox.nextElementSibling.hidden = !isOpen;
}

function mark(list, chosen) {
  for (const option of list.children) option.ariaSelected = chosen.includes(option.textContent);
}

function onOption(list, choose) {
  list.onmousedown = (event) => list.hasAttribute("tabindex") || event.preventDefault();
  list.onclick = ({ target }) => target.role === "option" && choose(target.textContent);
}

fruit.onclick = () => expand(fruit, fruits.hidden);
onOption(fruits, (name) => {
  state.fruit = fruit.textContent = form.elements.namedItem("fruit").value = name;
  mark(fruits, [name]);
  expand(fruit, false);
  fruit.focus();
});

town.oninput = () => {
  state.town = town.value;
  const completions = ["Leeds", "Leicester"].filter((name) => town.value && name.startsWith(town.value));
  towns.innerHTML = items(completions);
  expand(town, completions.length > 0);
};
town.onblur = () => expand(town, false);
onOption(towns, (name) => {
  state.town = town.value = name;
  expand(town, false);
});

mark(crate, [state.crate]);
onOption(crate, (name) => {
  state.crate = name;
  mark(crate, [name]);
});
onOption(extras, (name) => {
  state.extras = state.extras.includes(name) ? state.extras.filter((one) => one !== name) : [...state.extras, name];
  mark(extras, state.extras);
});

gift.onclick = () => {
  state.gift = !state.gift;
  gift.ariaChecked = state.gift;
};

form.onsubmit = (event) => {
  event.preventDefault();
  window.submits += 1;
};
addEventListener("keydown", ({ key }) => key === "Escape" && form.remove(), true);
