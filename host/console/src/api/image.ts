import { useEffect, useState } from "preact/hooks";
import { request } from "./client";
import { asFault, type Fault } from "./fault";

/** Gives an img an address for a GET route's picture, which it could not fetch itself without the token. It can poll while the tab is in view. */
export function useImage(path: string, everyMs?: number): { url?: string; error?: Fault } {
  const [image, setImage] = useState<{ url?: string; error?: Fault }>({});
  useEffect(() => {
    const leaving = new AbortController();
    let timer: number;
    let url: string | undefined;
    async function read() {
      try {
        if (!url || !document.hidden) show(await (await request(path, { signal: leaving.signal })).blob());
      } catch (error) {
        if (!leaving.signal.aborted) setImage({ url, error: asFault(error) });
      }
      if (everyMs && !leaving.signal.aborted) timer = setTimeout(read, everyMs);
    }
    function show(bytes: Blob) {
      if (url) URL.revokeObjectURL(url);
      // An img tells raster formats apart by itself. With this type, the bytes are never taken for SVG or HTML, even in a tab of their own.
      url = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
      setImage({ url });
    }
    void read();
    return () => {
      leaving.abort();
      clearTimeout(timer);
      if (url) URL.revokeObjectURL(url);
    };
  }, [path, everyMs]);
  return image;
}
