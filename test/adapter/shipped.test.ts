import { expect, test } from "bun:test";
import { shippedNames, shippedSource } from "../../src/adapter/shipped.ts";

const needingPackages = shippedNames.filter(
  (name) => Object.keys(shippedSource(name).manifest.dependencies).length > 0,
);

test.each(needingPackages)("%s pins every package by its hash, and names no registry", (name) => {
  const { manifest, files } = shippedSource(name);
  const { "": root, ...packages } = JSON.parse(String(files.get(`${name}/package-lock.json`))).packages;
  expect(root.dependencies).toEqual(manifest.dependencies);
  for (const each of Object.values(packages)) {
    expect(each).toHaveProperty("integrity");
    expect(each).not.toHaveProperty("resolved");
  }
});
