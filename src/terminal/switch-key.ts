import type { Input } from "./input.ts";
import { type Chord, isChord } from "./keys.ts";

/** Picks the presses of some chords out of the input, and swallows the repeats and the release that follow one. */
export class SwitchKey {
  /** The key that is down. Its release may come without the modifiers, if they were let go first. */
  private down: number | undefined;

  constructor(
    private readonly chords: Chord[],
    private readonly onPress: () => void,
  ) {}

  /** Returns whether the input was the switch key's, and must go no further. */
  take({ key }: Input): boolean {
    if (!key) return false;
    const { chords, action } = key;
    const isBound = isChord(key, ...this.chords);
    const code = chords[0]?.code;
    if (action === "press") {
      if (isBound || code === this.down) this.down = isBound ? code : undefined;
      if (isBound) this.onPress();
      return isBound;
    }
    const isDown = code !== undefined && code === this.down;
    if (isDown && action === "release") this.down = undefined;
    return isBound || isDown;
  }
}
