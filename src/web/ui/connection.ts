import { applyChange, type Change, type Live } from "../live.ts";
import { call, connection, live, lockout, problemOf, request, secret } from "./api.ts";
import { go } from "./place.ts";

const RETRY_MS = 1000;
const FRAME_MS = 17;
const LONGEST_REST_MS = 500;

/** Lets the page in, and keeps `live` in step with the server for as long as it is. */
export async function connect(): Promise<void> {
  // A link that is pasted into an open page changes only its fragment.
  addEventListener("hashchange", () => tokenInLink() && location.reload());
  const refusal = await enter();
  while (!lockout.value) {
    await follow().catch(() => document.hidden || connection.set("lost"));
    if (lockout.value) break;
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { once: true });
      if (!document.hidden) setTimeout(resolve, RETRY_MS);
    });
  }
  if (refusal) lockout.set(refusal);
}

/** A spent link does no harm in a browser that has the secret already, so its refusal is only given back. */
async function enter(): Promise<string | undefined> {
  const token = tokenInLink();
  if (!token) return undefined;
  go([], { replace: true });
  return call("enter", { token }).then((value) => void secret.set(value), problemOf);
}

function tokenInLink(): string | undefined {
  return /^#token=(\w+)/.exec(location.hash)?.[1];
}

/** EventSource cannot send a header. A page that is hidden lets go, as a browser allows a host only six connections. */
async function follow(): Promise<never> {
  const hidden = new AbortController();
  const { signal } = hidden;
  document.addEventListener("visibilitychange", () => document.hidden && hidden.abort(), { signal });
  try {
    const { body } = await request("events", {}, signal);
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    // Safari 18 cannot iterate over a stream.
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
      const [end, ...others] = read.value.split("\n");
      const lines = [rest + end, ...others];
      rest = lines.pop() ?? "";
      const changes = lines.filter(Boolean).map((line): Change => JSON.parse(line.slice("data: ".length)));
      void show(changes.reduce(applyChange, newest));
      connection.set("open");
    }
    throw new Error("The server has closed the stream.");
  } finally {
    hidden.abort();
  }
}

let newest = live.value;
let isDrawing = false;

/** Draws at most once a frame, and rests after a slow one, so that no stream can keep the page from the user. */
async function show(state: Live): Promise<void> {
  newest = state;
  if (isDrawing) return;
  isDrawing = true;
  while (live.value !== newest) {
    const start = performance.now();
    live.set(newest);
    await new Promise(requestAnimationFrame);
    const overrun = Math.min(performance.now() - start - FRAME_MS, LONGEST_REST_MS);
    if (overrun > 0) await new Promise((resolve) => setTimeout(resolve, overrun));
  }
  isDrawing = false;
}
