// What every page of the site does.

const GONE = "The server has stopped. Your games are saved: run kabal serve, and open its new address.";

/** The server's JSON. A failure comes as a refusal, with a note that says why. */
async function ask(address, options = {}) {
  try {
    const response = await fetch(address, { ...options, headers: { Accept: "application/json" } });
    return { ...(await response.json()), pending: response.status === 202 };
  } catch {
    return { refused: true, note: GONE };
  }
}

// A form is sent once, however often its button is pressed while the server works.
document.addEventListener("submit", (event) => {
  const { classList, dataset } = event.target;
  if (classList.contains("sent") || (dataset.confirm && !confirm(dataset.confirm))) event.preventDefault();
  else classList.add("sent");
});

// A page that the Back button brings out of the browser's memory may be out of date.
window.addEventListener("pageshow", (event) => event.persisted && location.reload());
