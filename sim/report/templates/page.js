// Without this script a command scrolls sideways, and there are no buttons or filters.
for (const box of document.querySelectorAll(".command")) {
  const [pre, button] = box.children;
  const line = pre.textContent;
  // Each word is one box, so that a line breaks between flags and never at a flag's hyphen.
  const boxed = (word) => Object.assign(document.createElement("span"), { textContent: word });
  pre.replaceChildren(...line.split(/( +)/).map((part, at) => (at % 2 ? part : boxed(part))));
  pre.classList.add("wrapping");
  button.hidden = false;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(line);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(pre); // Over plain HTTP there is no clipboard.
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
}

for (const input of document.querySelectorAll(".filtered input")) {
  const groups = input.closest(".filtered").querySelectorAll("tbody");
  input.parentElement.hidden = false;
  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    let count = 0;
    for (const group of groups) {
      const rows = [...group.querySelectorAll("tr:not(.topic)")];
      for (const row of rows) {
        row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
      }
      group.hidden = rows.every((row) => row.hidden);
      count += rows.filter((row) => !row.hidden).length;
    }
    input.nextElementSibling.value = input.value ? `${count} shown` : "";
  });
}
