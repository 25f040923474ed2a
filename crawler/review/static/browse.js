// On a wide screen a tick applies at once. On a narrow one, the filters wait folded above the ads.

const controls = document.querySelector("#controls");
const isNarrow = matchMedia("(max-width: 860px)");

if (controls) {
  controls.open = !isNarrow.matches;
  isNarrow.addEventListener("change", () => (controls.open = !isNarrow.matches));
}

addEventListener("change", ({ target }) => {
  if (target.matches("select[form]") || (target.type === "checkbox" && !isNarrow.matches)) target.form.requestSubmit();
});

for (const picture of document.querySelectorAll(".picture img")) {
  picture.addEventListener("error", () => picture.remove());
}
