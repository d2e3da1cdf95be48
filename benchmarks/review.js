// Stopwatches inside the page. Each runs from the key's own time stamp until the frame that shows the result is drawn.
(() => {
  const tiles = () => [...document.querySelectorAll(".grid .tile[data-id]")];
  // The wall sets this once its worker has drawn the clip and is playing it.
  const moving = (tile) => tile.querySelector(".clip").dataset.fate === "playing";
  const allMoving = () => tiles().length > 0 && tiles().every(moving);

  async function until(done) {
    // What a frame's callback sees is what that frame draws.
    while (!(await new Promise((resolve) => requestAnimationFrame(() => resolve(done())))));
    await new Promise((resolve) => setTimeout(resolve));
  }

  function timeNextKey(done) {
    window.timedMs = new Promise((resolve) => {
      const start = (event) => until(done).then(() => resolve(performance.now() - event.timeStamp));
      window.onTimedKey = start;
    });
  }

  // Before the wall's own listener, which keeps the event from later ones.
  window.addEventListener("keydown", (event) => window.onTimedKey?.(event), { capture: true });

  window.stopwatch = {
    firstWall: () => until(allMoving),
    keyToSaved() {
      const { dataset } = document.querySelector(".tile[aria-current=true]");
      timeNextKey(() => dataset.state === "reviewed" && dataset.saved === "true");
    },
    pageTurn() {
      const [before] = tiles();
      timeNextKey(() => !before.isConnected && allMoving());
    },
  };
})();
