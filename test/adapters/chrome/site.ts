import { join } from "node:path";

/** No traffic of Chrome's own. As root its sandbox does not start, and a rig's pages are all the tests' own. */
export const FLAGS = [
  "--no-sandbox",
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--password-store=basic",
];

export interface Submission {
  method: string;
  /** What follows /sink/. */
  path: string;
  body: Buffer;
}

/** Runs the source that it is sent. As a service worker it also passes its pages' requests on. */
const WORKER = `onmessage = ({ data }) => eval(data);
  onconnect = ({ ports }) => { ports[0].onmessage = onmessage };
  onactivate = () => clients.claim();
  onfetch = (event) => event.respondWith(fetch(event.request));`;

/** Serves the tests' pages, and records whatever reaches /sink/. */
export class Site implements AsyncDisposable {
  readonly submissions: Submission[] = [];
  readonly #pages = new Map<string, string>();
  readonly #server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    routes: {
      "/worker.js": new Response(WORKER, { headers: { "content-type": "text/javascript" } }),
      "/react.js": async () => new Response(await bundle()),
      "/socket": (request, server) => void server.upgrade(request),
      "/sink/*": async (request) => {
        const path = request.url.replace(/.*?\/sink\//, "");
        this.submissions.push({ method: request.method, path, body: Buffer.from(await request.arrayBuffer()) });
        return html("Received");
      },
      "/*": (request) => html(this.#pages.get(new URL(request.url).pathname) ?? "Nothing"),
    },
    websocket: {
      message: (_, body) => void this.submissions.push({ method: "MESSAGE", path: "socket", body: Buffer.from(body) }),
    },
  });

  /** The address of a new page. With the host `localhost` it is of another site, which Chrome gives another process. */
  page(body: string, host = "127.0.0.1"): string {
    const path = `/page/${this.#pages.size}`;
    this.#pages.set(path, body);
    return `http://${host}:${this.#server.port}${path}`;
  }

  reactForm(): string {
    return this.page('<body><script type="module" src="/react.js"></script>');
  }

  /** The submissions since the last look, each as "METHOD path body". */
  take(): string[] {
    return this.submissions.splice(0).map(({ method, path, body }) => `${method} ${path} ${body}`.trim());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#server.stop(true);
  }
}

function html(body: string): Response {
  return new Response(`<!doctype html>${body}`, { headers: { "content-type": "text/html; charset=utf-8" } });
}

let built: Promise<Bun.BuildOutput> | undefined;

async function bundle(): Promise<Bun.BuildArtifact | undefined> {
  built ??= Bun.build({
    entrypoints: [join(import.meta.dir, "react-form.tsx")],
    define: { "process.env.NODE_ENV": '"production"' },
    jsx: { runtime: "automatic", development: false },
  });
  return (await built).outputs[0];
}
