// The usual script for a formset. AI help adds rows by pressing this same button.
document.getElementById("add-item").addEventListener("click", () => {
  const total = document.getElementById("id_items-TOTAL_FORMS");
  const row = document.getElementById("empty-item").innerHTML.replaceAll("__prefix__", total.value);
  document.getElementById("items").insertAdjacentHTML("beforeend", row);
  total.value = Number(total.value) + 1;
});

// Lets AI help search the approved repairers, with this person's own rights.
window.Codraft?.lookup("repairers", async (query) => {
  const response = await fetch(`/repairers?${new URLSearchParams({ q: query })}`);
  return response.json();
});
