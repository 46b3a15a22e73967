"""What the served page paints, with its own styles and font."""

import base64

import pytest

from steadychat.testing import serve_chat

INK = """async png => {
  const image = new Image();
  image.src = "data:image/png;base64," + png;
  await image.decode();
  const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const { data } = context.getImageData(0, 0, image.width, image.height);
  const rows = new Set();
  for (let i = 0; i < data.length; i += 4) {
    if (data[i] < 160) rows.add(Math.floor(i / 4 / image.width));
  }
  return rows.size / image.height;
}"""
TALL = r"\phantom{\begin{matrix}1\\2\\3\\4\end{matrix}}"


@pytest.fixture
def show(steady_page):
    """Opens a reply, and gives the fonts that the page fetched."""

    def opened(reply):
        fonts = []
        steady_page.on("request", lambda r: r.resource_type == "font" and fonts.append(r.url))
        with serve_chat([{"role": "assistant", "content": reply}]) as served:
            steady_page.goto(served.url)
            steady_page.wait_for_selector("[data-ready]")
            steady_page.evaluate("document.fonts.ready.then(() => {})")
        return fonts

    return opened


def test_root_signs_tall_brackets_and_strokes_are_painted_to_their_full_height(steady_page, show):
    formulas = [rf"\sqrt{{{TALL}}}", rf"\left({TALL}\right)", rf"\cancel{{{TALL}}}"]
    fonts = show("\n\n".join(f"$${tex}$$" for tex in formulas))
    shots = [formula.screenshot() for formula in steady_page.locator("math > *").all()]
    shares = [steady_page.evaluate(INK, base64.b64encode(shot).decode()) for shot in shots]
    assert [share > 0.7 for share in shares] == [True] * 3
    assert len(fonts) == 1


def test_code_in_arabic_keeps_its_order_and_a_page_without_maths_fetches_no_font(steady_page, show):
    assert show("لغة `C++` سريعة") == []
    letter, sign = steady_page.locator(".prose code").evaluate(
        """code => [0, 2].map(index => {
            const range = new Range();
            range.setStart(code.firstChild, index);
            range.setEnd(code.firstChild, index + 1);
            return range.getBoundingClientRect().left;
        })"""
    )
    assert letter < sign


def test_a_long_line_in_a_late_chunk_of_code_can_be_scrolled_to(steady_page, show):
    show("```\n" + "short\n" * 1_000 + "long " * 100 + "\n```")
    assert steady_page.locator("pre").evaluate("pre => pre.scrollWidth > 3 * pre.clientWidth")
