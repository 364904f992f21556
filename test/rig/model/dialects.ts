import type { Failure, ToolCall } from "./decide.ts";
import type { Dialect } from "./request.ts";

export interface Answer {
  id: string;
  model: string;
  text: string;
  pieces: number | undefined;
  call: ToolCall | undefined;
}

/** The server-sent events of one answer. `deltas` has one event for each piece of text. */
export interface Frames {
  opening: string[];
  deltas: string[];
  closing: string[];
}

export const ENCODERS: Record<Dialect, (answer: Answer) => Frames> = { responses, chat, messages };

function responses({ id, model, text, call, pieces }: Answer): Frames {
  const response = { id: `resp_${id}`, model };
  const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [] };
  const item = call
    ? {
        id: `fc_${id}`,
        call_id: `call_${id}`,
        namespace: call.namespace,
        name: call.name,
        ...(typeof call.input === "string"
          ? { type: "custom_tool_call", input: call.input }
          : { type: "function_call", arguments: JSON.stringify(call.input) }),
      }
    : { ...message, content: [{ type: "output_text", text, annotations: [] }] };
  const position = { item_id: item.id, output_index: 0, content_index: 0 };
  const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
  return {
    opening: [
      event("response.created", { response }),
      event("response.output_item.added", { output_index: 0, item: call ? item : message }),
    ],
    deltas: split(text, pieces).map((delta) => event("response.output_text.delta", { ...position, delta })),
    closing: [
      event("response.output_item.done", { output_index: 0, item }),
      event("response.completed", { response: { ...response, usage } }),
    ],
  };
}

function chat({ id, model, text, call, pieces }: Answer): Frames {
  const chunk = (choice: object, usage?: object) => {
    const body = {
      id: `chat_${id}`,
      object: "chat.completion.chunk",
      model,
      choices: [{ index: 0, ...choice }],
      usage,
    };
    return `data: ${JSON.stringify(body)}\n\n`;
  };
  const invocation = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const calls = invocation && [{ index: 0, id: `call_${id}`, type: "function", function: invocation }];
  return {
    opening: [chunk({ delta: { role: "assistant", tool_calls: calls } })],
    deltas: split(text, pieces).map((content) => chunk({ delta: { content } })),
    closing: [
      chunk({ delta: {}, finish_reason: call ? "tool_calls" : "stop" }, { prompt_tokens: 10, completion_tokens: 10 }),
      "data: [DONE]\n\n",
    ],
  };
}

function messages({ id, model, text, call, pieces }: Answer): Frames {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const block = call ? { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = (change: object) => event("content_block_delta", { index: 0, delta: change });
  return {
    opening: [
      event("message_start", {
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      }),
      event("content_block_start", { index: 0, content_block: block }),
      ...(call ? [delta({ type: "input_json_delta", partial_json: JSON.stringify(call.input) })] : []),
    ],
    deltas: split(text, pieces).map((piece) => delta({ type: "text_delta", text: piece })),
    closing: [
      event("content_block_stop", { index: 0 }),
      event("message_delta", { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage }),
      event("message_stop", {}),
    ],
  };
}

const LIMIT_SECONDS = 3600;

export function failureResponse(dialect: Dialect, failure: Failure): Response {
  if (failure !== "usage-limit") {
    const type = failure === 429 ? "rate_limit_error" : failure >= 500 ? "api_error" : "invalid_request_error";
    return Response.json({ type: "error", error: { type, message: "scripted failure" } }, { status: failure });
  }
  const resetsAt = Math.floor(Date.now() / 1000) + LIMIT_SECONDS;
  const type = dialect === "messages" ? "rate_limit_error" : "usage_limit_reached";
  const error = { type, message: "scripted usage limit", plan_type: "plus", resets_at: resetsAt };
  const headers: Record<Dialect, Record<string, string>> = {
    responses: {
      "x-codex-primary-used-percent": "100",
      "x-codex-primary-window-minutes": "300",
      "x-codex-primary-reset-at": String(resetsAt),
    },
    chat: { "retry-after": String(LIMIT_SECONDS) },
    messages: {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
      "anthropic-ratelimit-unified-reset": String(resetsAt),
    },
  };
  return Response.json({ type: "error", error }, { status: 429, headers: headers[dialect] });
}

function event(type: string, fields: object): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
}

const MAX_PIECES = 8;

/** Splits between words, so that a client which drops or reorders deltas is found out. */
function split(text: string, pieces = MAX_PIECES): string[] {
  const words = text.match(/\S+\s*|\s+/g) ?? [];
  const size = Math.ceil(words.length / pieces);
  const result: string[] = [];
  for (let start = 0; start < words.length; start += size) result.push(words.slice(start, start + size).join(""));
  return result;
}
