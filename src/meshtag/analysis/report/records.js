// The dialog that lists the records behind a number.

const PAGE = 200;

function membersOf(category, group) {
  const members = [];
  for (let n = 0; n < category.members.length; n += 2) {
    const [id, title, own, weight] = data.records[category.members[n]];
    if (group === null || own === group) members.push({ id, title, own, weight, probability: category.members[n + 1] });
  }
  return members.sort((a, b) => b.probability * b.weight - a.probability * a.weight);
}

function listNote(category, group, listed) {
  if (!category.ui) return "This is what falls in none of the categories. Its records are not listed.";
  const size = group === null ? category.sizes.reduce((sum, n) => sum + n, 0) : category.sizes[group];
  const records = `${exactly(size)} record${size === 1 ? "" : "s"}`;
  return [
    data.isExact
      ? `It has ${records}.`
      : `It has ${records} with a probability of at least ${100 * data.leastProbability}%. The estimate adds up ` +
        "the probabilities, and allows for the records that the model misses.",
    data.isFractional && "A record that is in other categories too counts here only in part.",
    listed < size && `This report has room for ${exactly(listed)} of them; --records writes them all.`,
  ].filter(Boolean).join(" ");
}

function showRecords(category, group) {
  const members = membersOf(category, group);
  const columns = [
    members.some((member) => member.id) && ["Id", "id", (member) => member.id],
    ["Title", "title", (member) => member.title],
    data.by && group === null && [data.by, "", (member) => data.groups[member.own]?.label ?? "(other)"],
    data.weight && [data.weight, "", (member) => exactly(member.weight)],
    !data.isExact && ["Probability", "", (member) => `${member.probability}%`],
  ].filter(Boolean);
  const row = (member) => h("tr", {}, columns.map(([, kind, value]) => h("td", { class: kind }, value(member))));
  const body = h("tbody");
  const more = h("button", { class: "more" }, "Show more");
  more.onclick = () => {
    body.append(...members.slice(body.children.length, body.children.length + PAGE).map(row));
    more.hidden = body.children.length === members.length;
  };
  more.onclick();
  const header = h("tr", {}, columns.map(([name, kind]) => h("th", { scope: "col", class: kind }, name)));
  find("#records-title").textContent = titleOf(category, group);
  find("#records").replaceChildren(
    h("p", {}, `${describe(category, group)}.`),
    h("p", { class: "note" }, listNote(category, group, members.length)),
    h("table", members.length ? {} : { hidden: "" }, h("thead", {}, header), body),
    more,
  );
  find("dialog").showModal();
  find("dialog").scrollTop = 0;
}
