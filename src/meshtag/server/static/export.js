// The dialog that downloads reviewed records.

import { call, download, Failure } from "./api.js";
import { $, count, h, options, sentence } from "./dom.js";
import { outbox, settled } from "./draft.js";
import { arrivals } from "./navigation.js";
import { dismiss, notify } from "./notices.js";

const { format, unfinished } = $("export").elements;
let fileId, finished, begun, acceptedOnly;

async function requireSaved() {
  await settled();
  if (outbox.pending.length) throw new Failure(503, "Some changes are not saved yet, and an export would lack them");
}

/** Of one file, or of all if `id` is null. */
export async function offerExport(id) {
  await requireSaved();
  const { files, output_formats, accepted_only } = await call("GET", "reviews/files");
  const chosen = files.filter((file) => id === null || file.id === id);
  if (!chosen.length) return notify("page", "That file has been deleted, so there is nothing to export.");
  const total = (key) => chosen.reduce((sum, file) => sum + file[key], 0);
  [fileId, finished, begun, acceptedOnly] = [id, total("finished"), total("begun"), accepted_only];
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
  const rest = acceptedOnly.includes(format.value)
    ? "All others are left out, even those that a record came with."
    : "Those that a record came with stay unless you rejected them. Undecided suggestions are left out.";
  $("export-note").textContent = records
    ? `${count(records, "record")}, with the headings that you accepted. ${rest}`
    : `No record is ${begun ? "finished" : "reviewed"} yet.`;
}

arrivals.addEventListener("home", () => dismiss("export"));
format.onchange = chooseFormat;
unfinished.onchange = describe;

$("export").onsubmit = async (event) => {
  event.preventDefault();
  $("export-note").textContent = "Writing the file…";
  $("download").disabled = true;
  dismiss("export");
  try {
    await requireSaved();
    const query = { file: fileId, format: format.value, unfinished: unfinished.checked };
    const file = await download("reviews/export", query);
    const href = URL.createObjectURL(file);
    h("a", { href, download: file.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    $("export-dialog").close();
    if (file.leftOut) notify("export", `${file.name}: ${sentence(file.leftOut)}`);
  } catch (failure) {
    $("export-note").textContent = failure.status === 404 ? "That file has been deleted." : sentence(failure.message);
  } finally {
    $("download").disabled = false;
  }
};
