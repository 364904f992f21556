import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import { live } from "../api.ts";
import { useCell } from "../cell.ts";

/** Keeps the place of a reader who has scrolled back while a reply grows below. Safari 26 does not do so itself. */
export function useAnchor(scroller: RefObject<HTMLElement | null>): void {
  const fromTop = useRef<number>(undefined);
  // This hears of a change before it is drawn.
  const measure = (): void => {
    const element = scroller.current;
    fromTop.current = element && element.scrollTop < -1 ? element.scrollHeight + element.scrollTop : undefined;
  };
  const restore = (): void => {
    const element = scroller.current;
    if (!element || fromTop.current === undefined) return;
    const top = fromTop.current - element.scrollHeight;
    if (Math.abs(top - element.scrollTop) > 1) element.scrollTo({ top });
  };
  useEffect(() => live.subscribe(measure));
  useLayoutEffect(restore, [useCell(live, ({ runs }) => runs)]);
}
