// Why a file, or a part of one, was not read: the sentences of `codraft_dashboard/files/refusals.py`, to the letter.

import { phrase } from "./words";

export const FILE_TEXTS = [
  phrase("No text was found in this file."),
  phrase("This file is locked with a password. Attach a copy that has none."),
  phrase("This file is damaged, so it cannot be read."),
  phrase("This kind of file cannot be read."),
  phrase("Attach a PDF, DOCX, XLSX, CSV, EML, HTML or text file, or a PNG, JPEG, WebP or HEIC picture."),
  phrase("This older Office format cannot be read. Save it as DOCX, XLSX or PDF, and attach that."),
  phrase("An Outlook MSG file cannot be read. Save the mail as EML or PDF, and attach that."),
  phrase("Pictures and scans need OCR, which is not installed."),
  phrase("Reading this file failed. It may be damaged, or need too much memory."),
  phrase("Too many of your files are waiting to be read."),
  phrase("Too many files from others are waiting to be read."),
  phrase("Files cannot be read just now."),
  phrase("Attach this one again soon."),
  phrase("The pictures in this document were not read."),
  phrase("The comments in this file were not read."),
  phrase("The files embedded in this file were not read."),
  phrase("Only the first picture in this file was read."),
  phrase("The text that is crossed out in this file was not read."),
  phrase("This file ends too early, so its last part may be missing."),
  phrase("This file does not name its encoding. Check its accents and currency signs."),
];

export const FILE_TEXTS_WITH_A_VALUE = [
  phrase("One Launch takes at most {number} files."),
  phrase("This file is over the limit of {size} MiB."),
  phrase("An operator can add it by running this in Codraft's source folder: {command}"),
  phrase("This file is over the limit of {number} pages."),
  phrase("This picture is over the limit of {number} megapixels."),
  phrase("The text of this file is over the limit of {size} KiB."),
  phrase("This file takes over {seconds} seconds to read. Attach fewer pages, or try again later."),
  phrase("This file takes over {size} MiB of memory to read."),
  phrase("This file unpacks to over the limit of {size} MiB."),
  phrase("A sheet in this file spans over {number} million cells."),
  phrase("This mail is over the limit of {number} attachments."),
  phrase("Mail inside mail is read to a depth of {number}."),
  phrase("Some characters could not be read. Each is shown as {sign}."),
  phrase("The scans or pictures on these pages were not read: {pages}."),
  phrase("No text was found on these pages: {pages}."),
  phrase('The hidden sheet "{name}" was not read.'),
  phrase('Some formulas in the sheet "{name}" were saved without their results, and were not read.'),
  phrase('The attachment "{name}" was not read.'),
  phrase('The attachment "{name}" was read in part.'),
];
