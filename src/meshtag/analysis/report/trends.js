// Change over time: the categories that rose and fell most, and a chart for each of the largest.

const periods = data.groups.flatMap((group, number) => (group.isPeriod ? [number] : []));

function chart(category) {
  const [width, height, left, right, top, bottom] = [260, 120, 38, 10, 8, 20];
  const shares = periods.map((group) => category.cells[group].map((value) => shareOf(value, group)));
  const highest = Math.max(...shares.flat(), 0.001);
  const step = 10 ** Math.floor(Math.log10(highest));
  const ceiling = Math.ceil(highest / step) * step;
  // Years stand at their true distances, so that a gap shows as one.
  const years = periods.map((group) => Number(data.groups[group].label));
  const times = years.every(Number.isInteger) ? years : periods;
  const x = (n) => left + ((width - left - right) * (times[n] - times[0])) / (times.at(-1) - times[0]);
  const y = (share) => top + (height - top - bottom) * (1 - Math.max(share, 0) / ceiling);
  const points = (end) => shares.map((share, n) => `${x(n)},${y(share[end])}`);
  const text = (at, below, anchor, words) => svg("text", { x: at, y: below, "text-anchor": anchor }, words);
  const dot = (group, n) =>
    svg(
      "circle",
      { cx: x(n), cy: y(shares[n][0]), r: periods.length > 20 ? 2 : 3, onclick: () => showRecords(category, group) },
      svg("title", {}, `${titleOf(category, group)}: ${describe(category, group)}`),
    );
  return h(
    "figure",
    { style: hueOf(category) },
    h("figcaption", {}, opener(category, null, {}, category.name)),
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `The share of ${category.name} over time` },
      [0, ceiling].flatMap((share) => [
        svg("line", { x1: left, x2: width - right, y1: y(share), y2: y(share) }),
        text(left - 6, y(share) + 4, "end", `${exactly(100 * share)}%`),
      ]),
      text(left, height - 4, "start", data.groups[periods[0]].label),
      text(width - right, height - 4, "end", data.groups[periods.at(-1)].label),
      svg("polygon", { points: [...points(1), ...points(2).reverse()].join(" ") }),
      svg("polyline", { points: points(0).join(" ") }),
      periods.map(dot),
    ),
  );
}

function changeList(title, categories, sign) {
  const change = ({ trend }) => sign * (trend.later - trend.earlier);
  const moved = categories.filter((category) => change(category) >= 0.0005 && sign * category.trend.strength > 0);
  moved.sort((a, b) => b.trend.is_clear - a.trend.is_clear || change(b) - change(a));
  const row = (category) =>
    h(
      "tr",
      { class: category.trend.is_clear ? "clear" : "unclear" },
      h("th", { scope: "row" }, opener(category, null, {}, category.name)),
      h("td", {}, percent(category.trend.earlier)),
      h("td", {}, percent(category.trend.later)),
      h("td", { class: sign > 0 ? "up" : "down" }, `${sign > 0 ? "+" : "−"}${(100 * change(category)).toFixed(1)}`),
      h("td", { class: "wraps" }, category.trend.is_clear ? "clear" : "may be chance"),
    );
  if (!moved.length) return h("p", {}, `Nothing is ${title.toLowerCase()}.`);
  const header = [title, ...data.halves, "Points", "Evidence"].map((name) => h("th", { scope: "col" }, name));
  return h("table", {}, h("thead", {}, h("tr", {}, header)), h("tbody", {}, moved.slice(0, 8).map(row)));
}

function drawTrends(categories) {
  const known = categories.filter((category) => category.trend);
  if (!known.length || periods.length < 2) return;
  const whole = data.weight ?? "the records";
  find("#changes").hidden = find("#trends").hidden = false;
  find("#changes .note").textContent =
    `Each category's share of ${whole}, earlier and later. A change is clear if the number of records ` +
    "moved by more than chance would give among this many categories.";
  find("#changes .pair").replaceChildren(changeList("Rising", known, 1), changeList("Falling", known, -1));
  find("#trends .note").textContent =
    `The largest categories, as a share of ${whole} in each period${data.isExact ? "" : ", with 90% intervals"}. ` +
    "Each chart has its own scale, and a period with few records swings widely.";
  find("#trends .charts").replaceChildren(...known.slice(0, 12).map(chart));
}
