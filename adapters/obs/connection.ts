import { type OBSEventTypes, OBSWebSocket, OBSWebSocketError } from "obs-websocket-js/json";
import { settings, Unavailable } from "relay/adapter";

/** From obs-websocket's protocol. */
const WRONG_PASSWORD = 4009;
const EFFECT_MS = 30_000;

let connection: Promise<OBSWebSocket> | undefined;

/** Connects on first use, and again after OBS has restarted. */
export function connected(): Promise<OBSWebSocket> {
  connection ??= connect();
  return connection;
}

async function connect(): Promise<OBSWebSocket> {
  const obs = new OBSWebSocket();
  const forget = () => {
    connection = undefined;
  };
  await obs.connect(`ws://127.0.0.1:${settings.port}`, `${settings.password ?? ""}`).catch((cause: unknown) => {
    forget();
    throw new Unavailable(
      cause instanceof OBSWebSocketError && cause.code === WRONG_PASSWORD
        ? "OBS refused the password. Copy it from Tools > WebSocket Server Settings to `relay adapter set obs password`."
        : `OBS does not answer on port ${settings.port}. Start OBS 28 or later, and enable its server under Tools > WebSocket Server Settings.`,
      { cause },
    );
  });
  return obs.once("ConnectionClosed", forget);
}

/** OBS answers a request before it has taken effect. This makes the request, and waits for the event that fits. */
export async function effectOf<Name extends keyof OBSEventTypes>(
  request: (obs: OBSWebSocket) => Promise<unknown>,
  name: Name,
  fits: (event: OBSEventTypes[Name]) => boolean,
): Promise<OBSEventTypes[Name]> {
  const obs = await connected();
  const { promise: effect, resolve, reject } = Promise.withResolvers<OBSEventTypes[Name]>();
  const listener = (event: OBSEventTypes[Name]) => fits(event) && resolve(event);
  const onClose = () => reject(new Unavailable("OBS closed before it had done it. Start it again."));
  const timer = setTimeout(reject, EFFECT_MS, new Error("OBS has not done it. Its window may show why."));
  obs.on(name, listener as never).on("ConnectionClosed", onClose);
  try {
    return (await Promise.all([effect, request(obs)]))[0];
  } finally {
    clearTimeout(timer);
    obs.off(name, listener as never).off("ConnectionClosed", onClose);
  }
}
