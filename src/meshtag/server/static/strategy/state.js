// The seeds, the server's draft of them, and the searcher's edits, which outlast a new draft and a reload.

const KEY = `meshtag-search${location.pathname}`;

/** `required` holds the ticks that differ from the draft's, by concept; `unticked` the keys of terms; and
 * `added` each typed `term`, with the name of the concept that it goes `into`, if any. */
export const blank = () => ({ seeds: [], required: {}, unticked: {}, added: [] });

export const state = { ...blank(), ...JSON.parse(sessionStorage.getItem(KEY)), reply: null };

export function remember() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ...state, reply: null }));
  } catch {
    sessionStorage.removeItem(KEY); // Too many seeds for the browser's store: they last until a reload.
  }
}

/** The seeds with those of another file. A record that is there already is left out, and labels stay distinct. */
export function withSeeds(more) {
  const seeds = [...state.seeds];
  const texts = new Set(seeds.map(({ title, abstract }) => `${title}\n${abstract}`));
  const labels = new Set(seeds.map((seed) => seed.label));
  for (const seed of more.filter(({ title, abstract }) => !texts.has(`${title}\n${abstract}`))) {
    let label = seed.label;
    for (let number = 2; labels.has(label); number++) label = `${seed.label} (${number})`;
    labels.add(label);
    seeds.push({ ...seed, label });
  }
  return seeds;
}

export const conceptKey = (concept) => `concept ${concept.name}`;
export const termKey = (concept, term) => `${concept.name}|${term.kind}|${term.text}`;

/** The draft's concepts and the added ones, with all their terms, ticked or not. */
export function concepts() {
  const all = state.reply.draft.concepts.map((concept) => ({ ...concept }));
  state.reply.added.forEach((added, place) => {
    const host = all.find(({ name }) => name === (state.added[place].into || added.name));
    if (!host) return all.push({ ...added });
    const known = new Set(host.terms.map((term) => termKey(host, term)));
    host.terms = [...host.terms, ...added.terms.filter((term) => !known.has(termKey(host, term)))];
    host.required ||= !state.added[place].into;
  });
  return all.map((concept) => ({ ...concept, required: state.required[conceptKey(concept)] ?? concept.required }));
}

export const ticked = (concept) => ({
  ...concept,
  terms: concept.terms.filter((term) => !state.unticked[termKey(concept, term)]),
});

export const seedsOf = (concept) => new Set(ticked(concept).terms.flatMap((term) => term.seeds));

/** For each seed, the names of the required concepts that miss it; or null if nothing is required. */
export function lacking(all) {
  const required = all.filter((concept) => concept.required && ticked(concept).terms.length);
  const found = required.map(seedsOf);
  if (!required.length) return null;
  return state.seeds.map((_, seed) => required.filter((_, place) => !found[place].has(seed)).map(({ name }) => name));
}
