export type { Command, CommandOptions, CommandResult } from "./command.ts";
export { HARNESSES, type HarnessName, READY } from "./harnesses.ts";
export type { Reply } from "./model/decide.ts";
export type { ScriptedModel } from "./model/model.ts";
export type { ModelRequest } from "./model/request.ts";
export type { RigProcess } from "./processes.ts";
export { Rig, type RigOptions } from "./rig.ts";
export type { Terminal, TerminalOptions } from "./terminal.ts";
export { eventually } from "./wait.ts";
