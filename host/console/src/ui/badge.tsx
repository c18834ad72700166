import "./badge.css";
import type { ComponentChildren } from "preact";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

export const Dot = ({ tone, pulse }: { tone: Tone; pulse?: boolean }) => (
  <span class="dot" data-tone={tone} data-pulse={pulse || undefined} />
);
