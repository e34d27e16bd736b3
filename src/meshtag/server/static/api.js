// Calls to the server, with its token where it has one.

import { $ } from "./dom.js";

const API = new URL("../api/", import.meta.url); // relative, for a server under a path prefix
const TOKEN = `meshtag-token${API.pathname.slice(0, -"/api/".length)}`;
const TIMEOUT_MS = 30_000;
const NO_ANSWER = "The server does not answer";

/** `status` is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }

  /** Whether the same call would fail again. */
  get isFinal() {
    return this.status >= 400 && this.status < 500 && ![408, 429].includes(this.status);
  }
}

/** The address that the server prints ends in `#token=…`, which a browser does not send to anyone. */
export function takeTokenFromAddress() {
  const [, token] = location.hash.match(/^#token=(.+)/) ?? [];
  if (!token) return;
  localStorage.setItem(TOKEN, token);
  history.replaceState(null, "", "#/");
}

let asking = null;

function askForToken() {
  asking ??= new Promise((resolve) => {
    $("token-note").textContent = localStorage.getItem(TOKEN)
      ? "That token was not accepted. Whoever started the server has the right one."
      : "Whoever started the server has it.";
    $("token").value = "";
    $("token-dialog").onclose = () => {
      if ($("token").validity.valid) localStorage.setItem(TOKEN, $("token").value.trim());
      asking = null;
      resolve();
    };
    $("token-dialog").showModal();
  });
  return asking;
}

// Not fetch, which cannot report the progress of an upload.
function exchange(method, path, { query = {}, json, file, onprogress, slow = Boolean(file) }) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== "");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `${API}${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`);
    request.responseType = "arraybuffer";
    const token = localStorage.getItem(TOKEN);
    if (token) request.setRequestHeader("Authorization", `Bearer ${token}`);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    if (onprogress) request.upload.onprogress = (event) => onprogress(event.loaded / event.total);
    if (!slow && method !== "DELETE") request.timeout = TIMEOUT_MS;
    request.onload = () => resolve(request);
    request.onerror = request.ontimeout = () => reject(new Failure(0, NO_ANSWER));
    request.send(json ? JSON.stringify(json) : file);
  });
}

const jsonOf = ({ response }) => (response.byteLength ? JSON.parse(new TextDecoder().decode(response)) : null);

async function succeed(method, path, options = {}) {
  for (;;) {
    const reply = await exchange(method, path, options);
    const { status, statusText } = reply;
    if (status < 400) return reply;
    if (status === 401) await askForToken();
    else if (reply.getResponseHeader("Content-Type") === "application/problem+json") {
      throw new Failure(status, jsonOf(reply).detail);
    } else throw new Failure(status, `The server answers ${status} ${statusText}`);
  }
}

/** The reply's JSON, or a Failure. */
export async function call(method, path, options) {
  return jsonOf(await succeed(method, path, options));
}

/** The reply as a File, under the name that the server gives it. Its `leftOut` says what it could not hold. */
export async function download(path, query) {
  const reply = await succeed("GET", path, { query, slow: true });
  const [, name] = reply.getResponseHeader("Content-Disposition").match(/filename\*=utf-8''(.*)/);
  const file = new File([reply.response], decodeURIComponent(name), { type: "application/octet-stream" });
  return Object.assign(file, { leftOut: decodeURIComponent(reply.getResponseHeader("Meshtag-Left-Out") ?? "") });
}
