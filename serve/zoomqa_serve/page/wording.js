// The service's terse phrases, in plain words.

const capitalised = (text) => text.replace(/^./, (letter) => letter.toUpperCase());

export const sentence = (text) => capitalised(/[.!?]$/.test(text) ? text : `${text}.`);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** "notes.txt:5" is how a terminal says it. */
export const placeName = (location) => location.replace(/:(\d+)$/, ", line $1");

/** The service doesn't know an upload's name, and calls it "the file". */
export const aboutFile = (message) =>
  sentence(message.replace(/^the file:(\d+)/i, "line $1").replace(/^the file[:,] /i, ""));

export function tooLarge(bytes, mostBytes) {
  const [size, limit] = [bytes, mostBytes].map((each) => `${Number((each / 2 ** 20).toFixed(1))} MB`);
  if (size === limit) return `It is just over the ${limit} that this server takes`;
  return `It has ${size}, and this server takes ${limit}`;
}
