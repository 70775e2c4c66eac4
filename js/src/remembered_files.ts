import type { Files, Reader } from "./system.js";

/**
 * Answers each question as it did the first time. The module may have to load a policy again, and
 * must get the same one although its files or the working folder have changed.
 */
export function remembered(files: Files): Files & { wereAsked(): boolean } {
  const answers = new Map<string, () => unknown>();
  function once<Answer>(question: string, ask: () => Answer): Answer {
    let answer = answers.get(question);
    if (answer === undefined) {
      try {
        const value = ask();
        answer = () => value;
      } catch (error) {
        answer = () => {
          throw error;
        };
      }
      answers.set(question, answer);
    }
    return answer() as Answer;
  }
  function open(path: Uint8Array): Reader {
    const file = once(`open ${path}`, () => ({ reader: files.open(path), isOpen: true }));
    let offset = 0;
    return {
      read(into) {
        const bytes = once(`read ${offset} ${into.length} ${path}`, () => {
          if (!file.isOpen) {
            throw new Error("a policy's file was read in another way than before");
          }
          return into.slice(0, file.reader.read(into));
        });
        into.set(bytes);
        offset += bytes.length;
        return bytes.length;
      },
      close() {
        if (file.isOpen) {
          file.isOpen = false;
          file.reader.close();
        }
      },
    };
  }
  return {
    wereAsked: () => answers.size > 0,
    open,
    list: (path) => once(`list ${path}`, () => files.list(path)),
    status: (path, follows) => once(`status ${follows} ${path}`, () => files.status(path, follows)),
    realPath: (path) => once(`real ${path}`, () => files.realPath(path)),
    portable: files.portable,
    user: files.user,
  };
}
