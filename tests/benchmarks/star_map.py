"""A frame of a sky of 5,000 memories and 10,000 notes, all joined, beside as many plain dots and lines, in Chromium."""

import sys

from playwright.sync_api import sync_playwright

from tests.benchmarks.rig import milliseconds, set_up_django

# Reading a pixel back makes the canvas finish its drawing inside the timing.
MEASURE = """() => {
  const { sky } = document.querySelector("star-map");
  const { camera, scene, renderer, palette, renderer: { pen } } = sky;
  const median = (draw) => Array.from({ length: 21 }, () => {
    const start = performance.now();
    draw();
    pen.getImageData(0, 0, 1, 1);
    return performance.now() - start;
  }).sort((a, b) => a - b)[10];
  const frame = () => { camera.turn(0.5, 0); renderer.draw(palette); };
  const whole = median(frame);
  const plain = median(() => {
    pen.clearRect(0, 0, camera.width, camera.height);
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1 });
    pen.beginPath();
    for (const { from, to } of scene.edges) { pen.moveTo(from.x, from.y); pen.lineTo(to.x, to.y); }
    pen.stroke();
    for (const { x, y } of scene.stars) pen.fillRect(x, y, 2, 2);
  });
  camera.reach = camera.height / 2 / 100;
  const crowded = median(frame);
  let reachable = 0;
  for (const group of scene.constellations) {
    camera.moveToward(camera.framing(group.members), 1);
    renderer.draw(palette);
    const isReached = (star) => camera.sees(star, 0) && renderer.pick(star.x, star.y, 16) === star;
    reachable += group.members.filter(isReached).length;
  }
  return { plain, whole, crowded, reachable };
}"""


def main(memory_count=5_000, note_count=10_000):
    installation = set_up_django()
    from knowledge.starmap.chart import build_chart
    from spaces.services import create_space
    from tests.benchmarks import filler
    from tests.browser.conftest import CHROMIUM

    notes = filler.add_notes(space := create_space("Large"), note_count, links=3)
    filler.add_relations(filler.add_memories(space, memory_count, citing=notes), 2 * memory_count)
    print(
        f"placing: {milliseconds(build_chart, space):.0f} ms the first time, "
        f"then {milliseconds(build_chart, space):.0f} ms"
    )
    with installation.serve() as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.sign_in_link)
        page.get_by_text(f"of {memory_count + note_count} stars").wait_for(timeout=120_000)
        found = page.evaluate(MEASURE)
    print(f"plain dots and lines: {found['plain']:.1f} ms; stars that a click reaches: {found['reachable']}")
    for view in ("whole", "crowded"):
        print(f"{view} sky: {found[view]:.1f} ms ({found[view] / found['plain']:.2f}x)")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
