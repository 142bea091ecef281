// What the other scripts share.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const on = (selector, event, act) => all(selector).forEach((element) => element.addEventListener(event, act));
export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
