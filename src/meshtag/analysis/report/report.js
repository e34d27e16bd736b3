// The choice of a branch and a group, and the table of all the numbers.

const ranked = [...data.categories].sort((a, b) => a.rank - b.rank);
const branches = [...new Set(ranked.map((category) => category.branch))].filter(Boolean);
// Across all branches, the largest categories are the likes of Eukaryota, which say little.
let branch = branches.includes("Organisms") && !data.isFractional && branches[0] === "Diseases" ? branches[0] : null;
let shownGroup = null;
const chosen = () => data.categories.filter((category) => branch === null || category.branch === branch);

function drawNumbers(categories) {
  const groups = data.by ? data.groups.map((_, number) => number) : [];
  const row = (category) => {
    const shares = groups.map((group) => shareOf(category.cells[group][0], group));
    const highest = Math.max(...shares) || 1;
    const [count, low, high] = category.all;
    const cell = (group) => {
      const value = category.cells[group][0];
      const style = `--heat:${(0.3 * Math.max(shares[group], 0)) / highest}`;
      return h("td", { class: "heat", style }, value !== 0 && opener(category, group, {}, short(value)));
    };
    return h(
      "tr",
      { style: hueOf(category) },
      h("th", { scope: "row", title: category.ui ?? "" }, category.name),
      h("td", {}, opener(category, null, { class: "all" }, stated(count))),
      h("td", {}, percent(shareOf(count, null))),
      !data.isExact && h("td", { class: "note" }, `${short(low)} to ${short(high)}`),
      groups.map(cell),
    );
  };
  const labels = groups.map((group) => data.groups[group].label);
  const names = ["Category", data.weight ?? "Records", "Share", !data.isExact && "90% interval", ...labels];
  const totals = [amount(data.total), "", ...(data.isExact ? [] : [""]), ...groups.map(totalOf).map(short)];
  find("#numbers").replaceChildren(
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, names.filter(Boolean).map((name) => h("th", { scope: "col" }, name)))),
      h("tbody", {}, [...categories].sort((a, b) => !a.ui - !b.ui).map(row)),
      h("tfoot", {}, h("tr", {}, h("th", { scope: "row" }, "All records"), totals.map((text) => h("td", {}, text)))),
    ),
  );
}

function draw() {
  for (const button of find("#branches").children) button.ariaPressed = button.value === (branch ?? "");
  find("#elsewhere").hidden = branch !== "Diseases";
  drawTreemap(chosen(), shownGroup);
  drawTrends(chosen());
  drawNumbers(chosen());
}

function branchButton(name) {
  const onclick = () => {
    branch = name;
    draw();
  };
  const style = name ? hueOf(ranked.find((category) => category.branch === name)) : "--chroma:0%";
  const label = name?.replace(/^Analytical.*/, "Techniques and Equipment").replace(/^Anthropology.*/, "Society and Education");
  return h("button", { onclick, style, value: name ?? "", title: name ?? "" }, label ?? "All branches");
}

if (branches.length > 1) find("#branches").append(...[null, ...branches].map(branchButton));
if (data.by) {
  const onchange = ({ target }) => {
    shownGroup = target.selectedIndex ? target.selectedIndex - 1 : null;
    drawTreemap(chosen(), shownGroup);
  };
  const options = ["All", ...data.groups.map((group) => group.label)].map((label) => h("option", {}, label));
  find("#group").append(data.by, " ", h("select", { onchange }, options));
  find("#group").hidden = find("#shading").hidden = false;
}
find("#size").textContent = [
  `${exactly(data.size)} record${data.size === 1 ? "" : "s"}`,
  data.weight && `${data.weight} ${exactly(data.total)} in all`,
  periods.length > 1 && `${data.groups[periods[0]].label} to ${data.groups[periods.at(-1)].label}`,
].filter(Boolean).join(" · ");
find("dialog").onclick = ({ target }) => target.localName === "dialog" && target.close();
addEventListener("resize", () => drawTreemap(chosen(), shownGroup));
draw();
