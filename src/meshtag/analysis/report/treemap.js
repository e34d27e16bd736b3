// The treemap, laid out by the squarified method of Bruls, Huizing and van Wijk.

// A box for each of the values, which are positive and in falling order.
function squarify(values, { x, y, width, height }) {
  const scale = (width * height) / values.reduce((sum, value) => sum + value, 0);
  const boxes = [];
  while (boxes.length < values.length) {
    const side = Math.min(width, height);
    const areas = [];
    let sum = 0;
    let worst = Infinity;
    for (const value of values.slice(boxes.length)) {
      const area = value * scale;
      const thickness = (sum + area) / side;
      const ratio = Math.max((areas[0] ?? area) / thickness ** 2, thickness ** 2 / area);
      if (areas.length && ratio > worst) break;
      areas.push(area);
      [sum, worst] = [sum + area, ratio];
    }
    const thickness = sum / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of areas) {
      const length = area / thickness;
      boxes.push(
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

function drawTreemap(categories, group) {
  const map = find("#treemap");
  const [width, height] = [map.clientWidth, map.clientHeight];
  const size = (category) => countsOf(category, group)[0];
  const sum = (members) => members.reduce((total, category) => total + size(category), 0);
  const place = (box) =>
    `left:${(100 * box.x) / width}%;top:${(100 * box.y) / height}%;` +
    `width:${(100 * box.width) / width}%;height:${(100 * box.height) / height}%`;
  const shown = categories.filter((category) => size(category) > 0).sort((a, b) => size(b) - size(a));
  const names = [...new Set(shown.map((category) => category.branch))];
  const branches = names.map((name) => shown.filter((category) => category.branch === name));
  branches.sort((a, b) => sum(b) - sum(a));

  const tile = (category, box) => {
    const lines = Math.floor((box.height - 24) / 15);
    const label = box.width > 62 && lines > 0 && [
      h("span", { style: `-webkit-line-clamp:${lines}` }, category.name),
      h("b", {}, short(size(category))),
    ];
    const attributes = { class: label ? "tile" : "tile bare", style: `${place(box)};${hueOf(category)}` };
    return opener(category, group, attributes, label);
  };
  const areas = squarify(branches.map(sum), { x: 0, y: 0, width, height }).flatMap((box, number) => {
    const members = branches[number];
    const { branch } = members[0];
    const band = branch && branches.length > 1 && box.height > 50 && box.width > 50 ? 20 : 0;
    const inside = { ...box, y: box.y + band, height: box.height - band };
    const style = `${place({ ...box, height: band })};${hueOf(members[0])}`;
    return [
      ...(band ? [h("div", { class: "band", style, title: branch }, branch)] : []),
      ...squarify(members.map(size), inside).map((part, index) => tile(members[index], part)),
    ];
  });
  map.replaceChildren(...(areas.length ? areas : [h("p", {}, "No record is in these categories.")]));
}
