// Keeps Relearn's progress current without loading the page again, which would lose what is being typed.

const gauge = document.querySelector("[data-progress]");

async function follow() {
  const response = await fetch(gauge.dataset.progress).catch(() => null);
  if (!response?.ok) return;
  const { stage, done, finished } = await response.json();
  gauge.querySelector("progress").value = done;
  gauge.querySelector("[role=status]").textContent = finished ? "Relearn has finished: see the result" : `${stage}…`;
  if (!finished) setTimeout(follow, 500);
  else if ("reload" in gauge.dataset && !document.activeElement.matches("input")) location.reload();
}

if (gauge) follow();
