import { messageOf } from "../../system/errors.ts";
import { applyChange, type Change } from "../live.ts";
import { call, connection, live, lockout, request, secret } from "./api.ts";
import { go } from "./place.ts";

const RETRY_MS = 1000;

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
  return call("enter", { token }).then((value) => void secret.set(value), messageOf);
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
    for (let read = await reader?.read(); read?.value; read = await reader?.read()) {
      const events = (rest + read.value).split("\n\n");
      rest = events.pop() ?? "";
      const changes = events.map((event): Change => JSON.parse(event.slice("data: ".length)));
      live.set(changes.reduce(applyChange, live.value));
      connection.set("open");
    }
    throw new Error("The server has closed the stream.");
  } finally {
    hidden.abort();
  }
}
