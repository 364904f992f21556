import * as z from "zod/mini";
import { RelayError } from "../../system/errors.ts";

export const position = z._default(z.int("Expected a whole number").check(z.gte(0, "Expected 0 or more")), 0);
export const words = z.string("Expected text").check(z.regex(/\S/, "Expected some words"));

export function parseArguments<Shape extends z.core.$ZodShape>(shape: Shape, args: unknown) {
  const { data, error } = z.object(shape).safeParse(args);
  if (!error) return data;
  const problems = error.issues.map(({ path, message }) => `${message} for "${path.join(".")}".`);
  throw new RelayError(problems.join(" "), "Correct the arguments.");
}
