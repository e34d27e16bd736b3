// Calls to the server, with its token where it has one.

import { $ } from "./dom.js";

const TOKEN = "meshtag-token";
const NO_ANSWER = "The server does not answer";

/** `status` is 0 if no answer came. */
export class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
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
function exchange(method, path, { query = {}, json, file, onprogress }) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `api/${path}${given.length ? `?${new URLSearchParams(given)}` : ""}`);
    request.responseType = "blob";
    const token = localStorage.getItem(TOKEN);
    if (token) request.setRequestHeader("Authorization", `Bearer ${token}`);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    if (onprogress) request.upload.onprogress = (event) => onprogress(event.loaded / event.total);
    if (method === "PUT") request.timeout = 30_000;
    request.onload = () => resolve(request);
    request.onerror = request.ontimeout = () => reject(new Failure(0, NO_ANSWER));
    request.send(json ? JSON.stringify(json) : file);
  });
}

async function succeed(method, path, options = {}) {
  for (;;) {
    const reply = await exchange(method, path, options);
    const { status, statusText, response } = reply;
    if (status < 400) return reply;
    if (status === 401) await askForToken();
    else if (response.type === "application/problem+json") {
      throw new Failure(status, JSON.parse(await response.text()).detail);
    } else throw new Failure(status, `The server answers ${status} ${statusText}`);
  }
}

/** The reply's JSON, or a Failure. */
export async function call(method, path, options) {
  const body = await (await succeed(method, path, options)).response.text();
  return body ? JSON.parse(body) : null;
}

/** The reply as a File, under the name that the server gives it. */
export async function download(path, query) {
  const reply = await succeed("GET", path, { query });
  const [, name] = reply.getResponseHeader("Content-Disposition").match(/filename\*=utf-8''(.*)/);
  return new File([reply.response], decodeURIComponent(name), { type: "application/octet-stream" });
}
