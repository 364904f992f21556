import * as z from "zod/mini";
import { RelayError } from "../system/errors.ts";

const MAX_BODY_BYTES = 2 ** 20;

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
      const fields = error.issues.map(({ path }) => path.join(".") || "body").join(", ");
      throw new Rejection(400, `The request has no valid ${fields}.`, "Correct it, or reload the page.");
    },
  };
}

export async function readBody(request: Request): Promise<unknown> {
  if (Number(request.headers.get("Content-Length") ?? Number.POSITIVE_INFINITY) > MAX_BODY_BYTES) {
    const limit = `A request holds at most ${MAX_BODY_BYTES / 2 ** 20} MB, and must state its length.`;
    throw new Rejection(413, limit, "Put long text in a file, and name that file.");
  }
  return request.json().catch(() => {
    throw new Rejection(400, "The request is not JSON.", "Correct it, or reload the page.");
  });
}
