"""InstanceRefer (Yuan et al., ICCV 2021): a description and a Scene in, the object meant out."""
