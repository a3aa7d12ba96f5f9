// After any change every view draws again, once, before the next event can act on what it shows.

const views = [];
let due = false;

export const onDraw = (draw) => views.push(draw);

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    views.forEach((draw) => draw());
  });
}
