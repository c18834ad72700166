import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { send } from "../api/client";
import { onChange } from "../api/events";
import type { Computer } from "../api/types";

const stored = () => localStorage.getItem("selected")?.split(",").filter(Boolean) ?? [];

/** The ids of the computers that the owner has ticked, which all tabs share. */
const selected = signal(stored());
addEventListener("storage", () => {
  selected.value = stored();
});

export const isSelected = (computer: Computer) => selected.value.includes(computer.computerId);

export function select(computers: Computer[], on: boolean) {
  const ids = computers.map((c) => c.computerId);
  selected.value = [...selected.value.filter((id) => !ids.includes(id)), ...(on ? ids : [])];
  localStorage.setItem("selected", selected.value.join());
}

/** Tells fleet connections what the owner means by "this one" and "these". The tab that was last in front decides. */
export function useSharedFocus(active: Computer | undefined, computers: Computer[] | undefined) {
  const focus = { active: active?.computerId ?? "", selected: computers?.filter(isSelected).map((c) => c.computerId) };
  useEffect(() => {
    if (!focus.selected) return;
    // A daemon that is away is told again when it is back.
    const tell = () => document.hidden || send("PUT", "/v1/focus", focus).catch(() => {});
    void tell();
    addEventListener("focus", tell);
    const stop = onChange((changes) => changes || tell());
    return () => {
      removeEventListener("focus", tell);
      stop();
    };
  }, [JSON.stringify(focus)]);
}
