import { useEffect, useRef, useState, useSyncExternalStore } from 'react';

export const ROW_HEIGHT = 60;
const SPARE_ROWS = 3;

/**
 * Which rows to draw, with the selected one kept in view. The rows are all of one height and the window bounds the
 * list's, so nothing is measured. A virtualiser that measures would draw the first screen twice.
 */
export function useViewport(selected: number) {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const fitting = useSyncExternalStore(onResize, () => Math.ceil(innerHeight / ROW_HEIGHT));
  useEffect(() => {
    const list = scroller.current;
    if (!list || selected < 0) return;
    const start = selected * ROW_HEIGHT;
    list.scrollTop = Math.min(start, Math.max(list.scrollTop, start + ROW_HEIGHT - list.clientHeight));
  }, [selected]);
  return {
    scroller,
    onScroll: () => setTop(Math.floor((scroller.current?.scrollTop ?? 0) / ROW_HEIGHT)),
    from: Math.max(0, top - SPARE_ROWS),
    to: top + fitting + (top > 0 ? SPARE_ROWS : 0),
  };
}

function onResize(listener: () => void) {
  addEventListener('resize', listener);
  return () => removeEventListener('resize', listener);
}
