import type { Bot } from "mineflayer";
import { joinServer } from "./join.ts";
import { until } from "./wait.ts";

/** The bot, and the signal that ends its present action. */
export interface Actor {
  bot: Bot;
  signal: AbortSignal;
}

const CHAT_LINES = 20;

/** One stay on the server. The bot has one body, so it does one thing at a time for however many agents. */
export class Session {
  private static current: Promise<Session> | undefined;

  readonly chat: string[] = [];
  private action: { name: string; controller: AbortController } | undefined;

  /** Joins if need be, so a bot that was kicked comes back on the next call. */
  static get(): Promise<Session> {
    const forget = () => {
      Session.current = undefined;
    };
    if (!Session.current) {
      Session.current = joinServer().then((bot) => new Session(bot.once("end", forget)));
      Session.current.catch(forget);
    }
    return Session.current;
  }

  static async leave(): Promise<void> {
    const session = await Session.current?.catch(() => undefined);
    if (session) await new Promise((resolve) => session.bot.once("end", resolve).quit());
  }

  private constructor(readonly bot: Bot) {
    bot.on("messagestr", (line, position) => {
      if (position !== "game_info" && this.chat.push(line) > CHAT_LINES) this.chat.shift();
    });
    bot.on("death", () => this.stop("The bot died, and respawns. Observe before you go on."));
    bot.on("end", (reason) => this.stop(`The bot lost its connection (${reason}). The next call joins again.`));
  }

  get doing(): string | undefined {
    return this.action?.name ?? (this.bot.pathfinder.goal ? "follow" : undefined);
  }

  async act<Result>(name: string, cancelled: AbortSignal, work: (actor: Actor) => Promise<Result>): Promise<Result> {
    if (this.action) throw new Error(`The bot is busy with ${this.action.name}. Wait for that, or call \`stop\`.`);
    cancelled.throwIfAborted();
    this.bot.pathfinder.setGoal(null);
    const controller = new AbortController();
    const { signal } = controller;
    const cancel = () => this.stop("The call was cancelled.");
    this.action = { name, controller };
    cancelled.addEventListener("abort", cancel);
    try {
      return await work({ bot: this.bot, signal });
    } catch (error) {
      throw signal.aborted ? signal.reason : error;
    } finally {
      cancelled.removeEventListener("abort", cancel);
      this.action = undefined;
    }
  }

  /** Returns once the bot is free for another action. */
  async halt(signal: AbortSignal): Promise<void> {
    this.stop("The action was stopped.");
    if (!(await until(signal, () => !this.action))) throw new Error("The bot is still finishing its last step.");
  }

  private stop(reason: string): void {
    this.action?.controller.abort(new Error(reason));
    this.bot.pathfinder.setGoal(null);
    this.bot.stopDigging();
  }
}
