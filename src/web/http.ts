import * as z from "zod/mini";
import { isDeeperThan, MAX_DEPTH } from "../adapter/json.ts";
import { RelayError } from "../system/errors.ts";

const MAX_BODY_BYTES = 2 ** 20;
const CORRECT_IT = "Correct it, or reload the page.";

/** A refusal with a status of its own. Any other `RelayError` is a 409. */
export class Rejection extends RelayError {
  constructor(
    readonly status: number,
    problem: string,
    nextStep: string,
  ) {
    super(problem, nextStep);
  }
}

/** One call of the API, `POST /api/NAME` with a JSON body. The page takes its types from here. */
export interface Route<Input, Output> {
  input: z.ZodMiniType<unknown, Input>;
  handle(body: unknown, signal: AbortSignal): Output;
}

export function route<Shape extends z.core.$ZodShape, Output>(
  shape: Shape,
  handle: (input: z.output<z.ZodMiniObject<Shape>>, signal: AbortSignal) => Output,
): Route<z.input<z.ZodMiniObject<Shape>>, Output> {
  const input = z.object(shape);
  return {
    input,
    handle(body, signal) {
      const { data, error } = input.safeParse(body);
      if (!error) return handle(data, signal);
      throw new Rejection(400, `The request has no valid ${error.issues[0]?.path.join(".") || "body"}.`, CORRECT_IT);
    },
  };
}

/** A body is read only when its stated length is within the limit. */
export async function readBody(request: Request): Promise<unknown> {
  const length = request.headers.get("Content-Length");
  if (length === null) throw new Rejection(411, "The request does not state its length.", "Send it whole.");
  if (Number(length) > MAX_BODY_BYTES) {
    const limit = `A request holds at most ${MAX_BODY_BYTES / 2 ** 20} MB.`;
    throw new Rejection(413, limit, "Put long text in a file, and name that file.");
  }
  const body = await request.json().catch(() => {
    throw new Rejection(400, "The request is not JSON.", CORRECT_IT);
  });
  if (!isDeeperThan(MAX_DEPTH, body)) return body;
  throw new Rejection(400, `The request nests more than ${MAX_DEPTH} levels deep.`, CORRECT_IT);
}
