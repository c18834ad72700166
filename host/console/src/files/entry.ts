export interface Entry {
  name: string;
  type: "file" | "directory" | "symlink" | "special";
  size: number;
  modified: string;
  target?: string;
}

export interface Listing {
  entries: Entry[];
  total: number;
  nextOffset?: number;
}

/** Joins a folder of the workspace, which is "" for the top, and a name in it. */
export const within = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

/** Whether this is the file that an upload writes to until it is whole. */
export const isPartial = (name: string) => name.startsWith(".computer-mcp-partial-");

/** SVG is left out: it is a document, and is shown as its source. */
export const isPicture = (name: string) => /\.(png|jpe?g|gif|webp|avif|bmp|ico)$/i.test(name);
