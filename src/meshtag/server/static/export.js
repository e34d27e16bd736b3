// The dialog that downloads reviewed records.

import { call, download } from "./api.js";
import { $, count, h, options, sentence } from "./dom.js";
import { allSaved } from "./draft.js";

const { format, unfinished } = $("export").elements;
let fileId, finished, begun;

/** Of one file, or of all if `id` is null. */
export async function offerExport(id) {
  await allSaved();
  const { files, output_formats } = await call("GET", "reviews/files");
  const chosen = files.filter((file) => id === null || file.id === id);
  const total = (key) => chosen.reduce((sum, file) => sum + file[key], 0);
  [fileId, finished, begun] = [id, total("finished"), total("begun")];
  $("export-title").textContent = `Export ${id === null ? "all reviewed records" : chosen[0].name}`;
  if (!format.length) {
    format.append(...options(output_formats));
    format.value = "csv";
  }
  $("export-unfinished").textContent = `Include ${count(begun, "record")} begun but not finished`;
  unfinished.parentElement.hidden = !begun;
  chooseFormat();
  $("export-dialog").showModal();
}

// A model would learn from a half-reviewed record that its undecided headings are wrong.
function chooseFormat() {
  unfinished.checked = format.value !== "corpus";
  describe();
}

function describe() {
  const records = finished + (unfinished.checked ? begun : 0);
  $("download").disabled = !records;
  $("export-note").textContent = records
    ? `${count(records, "record")}, with the headings that you accepted. Undecided and rejected ones are left out.`
    : `No record is ${begun ? "finished" : "reviewed"} yet.`;
}

format.onchange = chooseFormat;
unfinished.onchange = describe;

$("export").onsubmit = async (event) => {
  event.preventDefault();
  $("export-note").textContent = "Writing the file…";
  try {
    const query = { file: fileId, format: format.value, unfinished: unfinished.checked };
    const file = await download("reviews/export", query);
    const href = URL.createObjectURL(file);
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    $("export-dialog").close();
  } catch (failure) {
    $("export-note").textContent = sentence(failure.message);
  }
};
