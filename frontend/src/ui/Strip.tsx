import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** A row of cards that scrolls sideways, to the chosen one whenever `chosen` changes. */
export function Strip({ chosen, children }: { chosen: string; children: ComponentChildren }): VNode {
  const strip = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    strip.current?.querySelector(":checked")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [chosen]);
  return (
    <section class="strip" ref={strip}>
      {children}
    </section>
  );
}
