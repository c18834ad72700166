/** A module imports its own styles, which the bundler gathers into one sheet. */
declare module "*.css";
