# What vegan, cluster and mgcv make of a community. The tests compare ordinate with this.
#
#   Rscript vegan.R FOLDER            reads counts.csv and sites.csv there, and writes vegan.csv
#   Rscript vegan.R FOLDER NAME ...   does so for vegan's own data sets, each in FOLDER/NAME
if (!requireNamespace("vegan", quietly = TRUE)) quit(status = 77)
suppressMessages(library(vegan))

analyse <- function(folder, permutations) {
  input <- function(name) {
    read.csv(file.path(folder, name), row.names = 1, stringsAsFactors = TRUE, na.strings = "")
  }
  counts <- input("counts.csv")
  sites <- input("sites.csv")
  found <- list()
  set.seed(1)

  for (method in c("hellinger", "robust.aitchison", "jaccard", "gower", "canberra")) {
    found[[method]] <- vegdist(counts, method)
  }
  found$aitchison <- vegdist(counts, "aitchison", pseudocount = 1)
  found$relative <- vegdist(decostand(counts, "total"), "bray")
  gaps <- as.matrix(counts)
  gaps[(row(gaps) + 3 * col(gaps)) %% 7 == 0] <- NA
  found$euclidean_gaps <- dist(gaps)
  found$correlation_gaps <- as.dist(1 - cor(t(gaps), use = "pairwise.complete.obs"))
  mixed <- sites
  mixed$block <- as.ordered(mixed$block)
  mixed[(row(mixed) + col(mixed)) %% 5 == 0] <- NA
  found$daisy <- cluster::daisy(mixed, "gower")

  bray <- vegdist(counts)
  scaling <- cmdscale(bray, eig = TRUE)
  found$eigenvalues <- scaling$eig
  found$map <- scaling$points
  # mgcv's basis depends on the map's units, and ours is that of a map of width 1.
  width <- max(apply(scaling$points, 2, function(axis) diff(range(axis))))
  surface <- ordisurf(scaling$points / width, sites$quantity, select = FALSE, plot = FALSE)
  found$surface <- fitted(surface)

  constrained <- dbrda(bray ~ quantity + group + noise, sites)$CCA
  found$dbrda_eigenvalues <- constrained$eig[1:2]
  found$dbrda_map <- constrained$u[, 1:2]

  designs <- list(
    one = "group", number = "quantity", several = c("quantity", "block", "group", "noise"),
    strata = c("noise", "group")
  )
  for (name in names(designs)) {
    order <- how(nperm = permutations)
    if (name == "strata") setBlocks(order) <- sites$block
    terms <- designs[[name]]
    table <- adonis2(reformulate(terms, "bray"), sites, permutations = order, by = "terms")
    found[[paste0("permanova_", name)]] <- as.matrix(table[terms, ])
  }
  for (type in c("median", "centroid")) {
    for (adjust in c(FALSE, TRUE)) {
      spread <- betadisper(bray, sites$group, type, bias.adjust = adjust)
      name <- paste0(type, if (adjust) "_adjusted")
      found[[paste0("distances_", name)]] <- spread$distances
      table <- permutest(spread, permutations = permutations)$tab
      found[[paste0("permdisp_", name)]] <- unlist(table[1, c("Df", "Sum Sq", "F", "Pr(>F)")])
    }
  }
  lines <- sapply(found, function(values) paste(sprintf("%.13g", values), collapse = ","))
  writeLines(paste(names(found), lines, sep = ","), file.path(folder, "vegan.csv"))
}

own_data <- function(name) {
  data(dune, dune.env, varespec, varechem, BCI, BCI.env, envir = environment())
  thirds <- function(values) letters[cut(rank(values, ties.method = "first"), 3, labels = FALSE)]
  sites <- switch(name,
    dune = with(dune.env, data.frame(group = Management, quantity = A1, block = Use)),
    varespec = with(varechem, data.frame(group = thirds(pH), quantity = Al, block = thirds(N))),
    BCI = with(BCI.env, data.frame(group = Habitat, quantity = EnvHet, block = thirds(UTM.EW)))
  )
  row.names(sites) <- row.names(get(name))
  list(counts = get(name), sites = cbind(sites, noise = sin(seq_len(nrow(sites))^2)))
}

arguments <- commandArgs(trailingOnly = TRUE)
if (length(arguments) == 1) analyse(arguments, 9999)
for (name in arguments[-1]) {
  folder <- file.path(arguments[1], name)
  dir.create(folder)
  tables <- own_data(name)
  for (each in names(tables)) write.csv(tables[[each]], file.path(folder, paste0(each, ".csv")))
  analyse(folder, 199)
}
