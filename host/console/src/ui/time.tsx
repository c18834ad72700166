import { signal } from "@preact/signals";

const tick = signal(0);
setInterval(() => tick.value++, 20_000);

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const day = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const date = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const full = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const fullTime = (at: string) => full.format(new Date(at));

/** How long ago something was, kept up to date. */
export function Ago({ at }: { at: string }) {
  tick.value;
  const minutes = Math.floor((Date.now() - Date.parse(at)) / 60_000);
  let text = date.format(new Date(at));
  if (Math.abs(minutes + 0.5) < 1) text = "just now";
  else if (minutes > 0 && minutes < 60) text = `${minutes} min ago`;
  else if (minutes > 0 && minutes < 24 * 60) text = `${Math.floor(minutes / 60)} h ago`;
  return (
    <time dateTime={at} title={fullTime(at)}>
      {text}
    </time>
  );
}

/** A time to the second, with its day unless that is today. */
export function Clock({ at }: { at: string }) {
  const time = new Date(at);
  return (
    <time dateTime={at} title={fullTime(at)}>
      {time.toDateString() === new Date().toDateString() ? clock.format(time) : `${day.format(time)} ${clock.format(time)}`}
    </time>
  );
}
