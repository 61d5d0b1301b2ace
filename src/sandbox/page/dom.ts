export type Child = Node | string | false | undefined;

type Properties<Tag extends keyof HTMLElementTagNameMap> = Partial<
  Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">
>;

/** Makes an element from `tag.class.class`. A string among its children becomes a text node, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  properties: Properties<NoInfer<Tag>> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split(".");
  // The selector's type says that it starts with the tag.
  const element = document.createElement(tag as Tag);
  element.className = classes.join(" ").trim();
  Object.assign(
    element,
    Object.fromEntries(Object.entries(properties).filter(([, value]) => value !== undefined)),
  );
  element.append(...present(children));
  return element;
}

export function present(children: Child[]): (Node | string)[] {
  return children.filter((child) => child !== false && child !== undefined);
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (element) return element;
  throw new Error(`The page has no #${id}.`);
}

/** What to draw, and everything that the drawing depends on. */
export type Part = [dependsOn: unknown, draw: () => Element];

const keys = new WeakMap<Element, string>();

/** Redraws only the children that changed, so that focus, open menus and typing survive an update. */
export function sync(parent: Element, parts: Part[]): void {
  const standing = new Map([...parent.children].map((child) => [keys.get(child), child]));
  const wanted = parts.map(([dependsOn, draw]) => {
    const key = JSON.stringify(dependsOn);
    const child = standing.get(key) ?? draw();
    keys.set(child, key);
    return child;
  });
  const kept = new Set(wanted);
  for (const child of Array.from(parent.children)) if (!kept.has(child)) child.remove();
  for (const [index, child] of wanted.entries()) {
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
  }
}
