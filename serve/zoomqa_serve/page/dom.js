// Text from documents, questions and answers only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

/** `name` is a tag with any classes, as "p.quiet". Children that are false or null are left out. */
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

export function button(label, action, name = "button") {
  const node = element(name, label);
  node.addEventListener("click", action);
  return node;
}
