/** Finds the page's elements. All text goes in by `textContent`, so no file can inject markup. */

export function element<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no ${kind.name} called ${id}`);
  return found;
}

export type Tone = "plain" | "busy" | "good" | "warning" | "bad";

/** Sets a line of text. The style sheet colours it by its tone, and hides it while it is empty. */
export function say(id: string, text: string, tone: Tone = "plain"): void {
  const line = element(id, HTMLElement);
  // A screen reader would repeat a line that is set again.
  if (line.textContent !== text) line.textContent = text;
  line.dataset.tone = tone;
}

export function onClick(id: string, listener: () => void): void {
  element(id, HTMLButtonElement).addEventListener("click", listener);
}
