/** The DOM's types, which the page needs, hide the methods that Bun gives a stream in the rest of Relay. */
interface ReadableStream extends Pick<import("node:stream/web").ReadableStream, "blob" | "bytes" | "json" | "text"> {}
