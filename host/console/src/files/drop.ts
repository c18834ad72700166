import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Item } from "./upload";

/** What a file input holds. It is emptied, so that the same files can be chosen again. */
export function picked(input: HTMLInputElement): Item[] {
  const items = [...(input.files ?? [])].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  input.value = "";
  return items;
}

async function walk(entry: FileSystemEntry): Promise<Item[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile)
    return [{ path, file: await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)) }];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Item[][] = [];
  // A reader gives a folder's entries a hundred at a time.
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return found.length ? found.flat() : [{ path }];
    found.push(...(await Promise.all(some.map(walk))));
  }
}

async function dropped(data: DataTransfer): Promise<Item[]> {
  const walks = [...data.items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? walk(entry) : file ? [{ path: file.name, file }] : [];
  });
  return (await Promise.all(walks)).flat();
}

/** Takes what is dropped anywhere on the page, and says whether files are being dragged over it. */
export function useDrop(onDrop: (items: Promise<Item[]>) => void): boolean {
  const [depth, setDepth] = useState(0);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useLayoutEffect(() => {
    const leaving = new AbortController();
    const on = (type: "dragenter" | "dragleave" | "dragover" | "drop", handle?: (data: DataTransfer) => void) =>
      addEventListener(
        type,
        (event) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          event.preventDefault();
          handle?.(event.dataTransfer);
        },
        { signal: leaving.signal },
      );
    on("dragover");
    on("dragenter", () => setDepth((n) => n + 1));
    on("dragleave", () => setDepth((n) => Math.max(0, n - 1)));
    on("drop", (data) => {
      setDepth(0);
      latest.current(dropped(data));
    });
    return () => leaving.abort();
  }, []);
  return depth > 0;
}
