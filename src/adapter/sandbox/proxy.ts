import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { splice } from "./forward.ts";

/** An HTTP proxy on loopback that reaches the granted hosts and no others. Resolves to its port. */
export async function startProxy(scope: AsyncDisposableStack, hosts: string[], log: (line: string) => void) {
  const granted = new Set(hosts.flatMap((host) => (host.includes(":") ? host : [`${host}:80`, `${host}:443`])));
  const admit = (address: string | undefined) => {
    const url = URL.parse(address ?? "");
    const target = url?.protocol === "http:" && { host: url.hostname, port: Number(url.port || 80) };
    if (target && granted.has(`${target.host}:${target.port}`)) return { ...target, url };
    log(`Refused a connection to ${url?.host}, which is not among the manifest's hosts.`);
    return undefined;
  };

  const server = createServer((incoming, outgoing) => {
    const target = admit(incoming.url);
    if (!target) return void outgoing.writeHead(403).end("The adapter's manifest does not declare this host.");
    const { host, port, url } = target;
    const headers = { ...incoming.headers, host: url.host };
    const onward = request({ host, port, path: url.pathname + url.search, method: incoming.method, headers });
    onward.on("response", (answer) => answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)));
    onward.on("error", () => outgoing.destroy());
    incoming.pipe(onward);
  });
  server.on("connect", (incoming, socket, head) => {
    socket.on("error", () => socket.destroy());
    const target = admit(`http://${incoming.url}`);
    if (!target) return void socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(target.port, target.host, () => {
      socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
      onward.write(head);
      splice(socket, onward);
    });
    onward.on("error", () => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scope.defer(() => void server.close());
  return (server.address() as AddressInfo).port;
}
