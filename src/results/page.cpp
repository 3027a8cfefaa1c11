// What every report is wrapped in. Neither the style nor the script holds any of a user's text.

#include "ncdseq/support/hash.hpp"
#include "results/html.hpp"

namespace ncdseq::results {
namespace {

constexpr const char kStyle[] = R"(
:root {{ --card: #fff; --ink: #1b2530; --faint: #5b6875; --rule: #dde3e9; print-color-adjust: exact }}
body {{ margin: 0 auto; max-width: 1320px; padding: 20px 24px 48px; background: #f4f6f8; color: var(--ink);
  font: 14px/1.45 system-ui, "Segoe UI", Helvetica, Arial, sans-serif }}
h1, h2, h3, p, summary {{ overflow-wrap: break-word }}
h1 {{ font-size: 24px; margin: 0 0 14px }}
h1 small {{ color: var(--faint); font-weight: 400; font-size: 14px; margin-left: 8px }}
h2 {{ font-size: 18px; margin: 26px 0 10px }}
h3 {{ font-size: 14px; margin: 0 }}
p {{ color: var(--faint); font-size: 12px; margin: 2px 0 10px }}
summary {{ cursor: pointer; font-size: 16px; font-weight: 600; padding: 10px 0 }}
details {{ border-top: 1px solid var(--rule) }}
.tiles, .cards {{ display: flex; flex-wrap: wrap; gap: 12px; margin-bottom: 12px }}
.tiles div, .card {{ background: var(--card); border: 1px solid var(--rule); border-radius: 8px; padding: 12px 16px;
  box-sizing: border-box; max-width: 100% }}
.tiles div {{ flex: 1 1 150px; color: var(--faint); font-size: 12px }}
.tiles b {{ display: block; color: var(--ink); font-size: 22px; font-weight: 600 }}
.card {{ flex: 1 1 auto; min-width: min(380px, 100%) }}
.card > p {{ contain: inline-size }}
.card summary {{ font-size: 12px; font-weight: 400; padding: 4px 0 }}
.warning {{ border-left: 4px solid #e69f00; background: var(--card); color: var(--ink); font-size: 14px; padding: 10px }}
.scroll {{ overflow: auto }}
.scroll:has(table) {{ max-height: 520px }}
table {{ border-collapse: collapse; width: 100%; font-size: 13px; font-variant-numeric: tabular-nums }}
th, td {{ text-align: left; padding: 4px 8px; border-bottom: 1px solid var(--rule); vertical-align: top }}
th {{ position: sticky; top: 0; background: var(--card); color: var(--faint); font-weight: 500; vertical-align: bottom }}
.path {{ overflow-wrap: anywhere; min-width: 24em }}
.number {{ text-align: right }}
td.number {{ white-space: nowrap }}
svg {{ display: block; margin: 0 auto }}
button, a {{ font: inherit; color: #0072b2; background: none; border: 0; padding: 0; cursor: pointer; text-decoration: none }}
.tools {{ display: flex; gap: 16px; align-items: center; font-size: 12px; margin: 6px 0 }}
.tools input {{ font: inherit; font-size: 14px; width: 20em; max-width: 60%; padding: 3px 6px }}
.tree td:first-child {{ padding-left: calc(24px + 14px * var(--depth)) }}
.tree button {{ color: inherit; text-align: left; margin-left: -16px }}
.tree button::before {{ content: "▸"; display: inline-block; width: 16px; color: var(--faint) }}
.tree button[aria-expanded="true"]::before {{ content: "▾" }}
.tree .match {{ background: #fff3d6 }}
@media screen {{ .folded {{ display: none }} }}
@page {{ size: landscape; margin: 12mm }}
@media print {{
  body {{ max-width: none; padding: 0; background: none }}
  .tools {{ display: none }}
  .cards {{ display: block }}
  .card {{ margin-bottom: 12px }}
  .card:has(svg), tr {{ break-inside: avoid }}
  summary, h2, h3, .card > p {{ break-after: avoid }}
  .scroll, .scroll:has(table) {{ overflow: visible; max-height: none }}
  table {{ font-size: 11px }}
  th {{ position: static }}
  th, td {{ padding: 2px 5px }}
  svg {{ max-width: 100%; height: auto }}
}}
)";

// Without it a page still shows everything.
constexpr const char kScript[] = R"js(
for (const button of document.querySelectorAll("button.save")) button.addEventListener("click", () => {{
  const card = button.closest(".card"), link = document.createElement("a");
  const picture = new XMLSerializer().serializeToString(card.querySelector("svg"));
  link.href = URL.createObjectURL(new Blob([picture], {{type: "image/svg+xml"}}));
  link.download = card.querySelector("a").download.replace(/tsv$/, "svg");
  link.click();
}});

for (const tree of document.querySelectorAll(".tree")) {{
  const rows = [], path = [], search = tree.querySelector("input");
  for (const element of tree.querySelectorAll("tbody tr")) {{
    const depth = Number(element.style.getPropertyValue("--depth"));
    rows.push(path[depth] = {{element, parent: path[depth - 1], button: element.querySelector("button"),
                             name: element.cells[0].textContent.toLowerCase()}});
  }}
  const isOpen = row => row.button.getAttribute("aria-expanded") === "true";
  const draw = () => {{
    for (const row of rows) {{
      row.folded = Boolean(row.parent) && (row.parent.folded || !isOpen(row.parent));
      row.element.classList.toggle("folded", row.folded);
    }}
  }};
  tree.addEventListener("click", event => {{
    const row = rows.find(each => each.button === event.target);
    if (row) row.button.setAttribute("aria-expanded", !isOpen(row));
    draw();
  }});
  search.addEventListener("input", () => {{
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) {{
      const matches = wanted !== "" && row.name.includes(wanted);
      row.isKept = wanted === "" || matches || Boolean(row.parent?.isKept);
      row.element.classList.toggle("match", matches);
      row.element.hidden = !row.isKept;
      for (let above = row.parent; matches && above; above = above.parent) {{
        above.element.hidden = false;
        above.button.setAttribute("aria-expanded", true);
      }}
    }}
    draw();
  }});
  draw();
}}

let closed = [];
addEventListener("beforeprint", () => {{
  closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach(part => part.open = true);
}});
addEventListener("afterprint", () => closed.forEach(part => part.open = false));
)js";

}  // namespace

Html page(std::string_view title, const Html& body) {
  // The body cannot know its own hash, so no script in it could run.
  return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{4:016x}'">
<title>{0}: ncdseq report</title>
<style>{1}</style>
</head>
<body>
<h1>{0}<small>ncdseq report</small></h1>
{2}<script nonce="{4:016x}">{3}</script>
</body>
</html>
)",
              title, html(kStyle), body, html(kScript), hash_bytes(body.markup(), hash_bytes(title)));
}

}  // namespace ncdseq::results
