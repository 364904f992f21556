import { STDOUT, write } from "../../system/write.ts";
import { bash } from "../completion/bash.ts";
import { fish } from "../completion/fish.ts";
import { zsh } from "../completion/zsh.ts";

export function run([shell]: string[]): void {
  write(STDOUT, shell === "zsh" ? zsh() : shell === "fish" ? fish() : bash());
}
